// Telling the game in words: to a screen reader, and aloud for a child who cannot read.

const LINES_KEPT = 10;

/** Only a voice on the device itself, because others send the text to another company. */
function localVoice() {
  const voices = globalThis.speechSynthesis?.getVoices() ?? [];
  return voices.find((voice) => voice.localService && voice.lang.startsWith("en"));
}

localVoice(); // Some browsers start to load their voices only when first asked.

export const readAloud = {
  isPossible: () => Boolean(localVoice()),
  isOn: () => localStorage.readAloud === "true",
  set: (on) => (localStorage.readAloud = on),
};

/** `aloud` is what others in the room may hear. */
export function say(text, aloud = text) {
  const announcer = document.getElementById("announcer");
  announcer.append(Object.assign(document.createElement("p"), { textContent: text }));
  if (announcer.children.length > LINES_KEPT) announcer.firstChild.remove();
  if (aloud && readAloud.isOn() && localVoice()) {
    speechSynthesis.speak(
      Object.assign(new SpeechSynthesisUtterance(aloud), { voice: localVoice() }),
    );
  }
}

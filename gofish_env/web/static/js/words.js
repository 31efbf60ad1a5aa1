// Small pieces of wording.

/** Unless it starts with something other than a word, such as a file's name. */
export function capitalised(text) {
  return text.replace(/^\p{L}+(?= |$)/u, (word) => word[0].toUpperCase() + word.slice(1));
}

export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

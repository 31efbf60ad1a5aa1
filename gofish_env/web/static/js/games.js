// Each game's part of the page, by the name that the server gives the game.
//
// `Board`              its subclass of the one in board.js
// `endingOf(events)`   how a move ended, which gives it a colour in the log
// `isPublic(event)`    whether it may be read aloud
// `howToPlay(about)`   the help, around the server's `how_to_play`
// `hasTeams`           whether the seats alternate between two teams
// `presets`            by name, the words for each, and the fewest players that it needs
// `houseRules`         by name, the words for each, its choices, and when it matters
// `notesHeading(name)` for the notes that a player is shown
//
// A review uses `position(step, seats, review, next)`, `moveOf(event)` and `moveWords(move, names)`.

import * as go_fish from "./go_fish/game.js";
import * as literature from "./literature/game.js";

export const GAMES = { go_fish, literature };

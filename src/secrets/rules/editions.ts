// A stored answer refers to its request's secrets by number, so a rule that finds one more would shift the numbers.
// Each find therefore has the edition of the rules that first made it, and replay can count as an earlier one did.
// To find more, add a rule of a new edition. Never change what an old rule finds.

/** The rules with which format 3 began. */
export const FIRST_EDITION = 0
/** More ways to write a name and its value, and more vendors' keys. */
export const SECOND_EDITION = 1
/** Tables, base64, and newer forms of keys. */
export const THIRD_EDITION = 2
/** Columns that only spaces set apart, and `.pgpass`. */
export const FOURTH_EDITION = 3
/** Cookies, labels, lists of rows, text with markup, and the parts of a value. */
export const FIFTH_EDITION = 4
/** What a browser's tool types, a value on the line below its label, cookies by name, and a login in a sentence. */
export const SIXTH_EDITION = 5
export const LATEST_EDITION = SIXTH_EDITION

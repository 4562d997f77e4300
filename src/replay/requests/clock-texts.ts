/** Dates and times of day as programs write them. They are printed for the user to copy, so each stays short. */
const CLOCK_TEXTS = [
  /\d{4}-\d\d-\d\d/,
  /\d\d?[/.]\d\d?[/.]\d{4}/,
  /(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:[a-z]*day)?(?=,? (?:\d|[A-Z][a-z]+ \d))/,
  /(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*(?: \d\d?,?)? \d{4}/,
  /\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s[AP]M)?/,
]

/** What `replayIgnore` needs to make each pair of texts the same, if they differ only in dates and times. */
export function clockPatternsFor(pairs: readonly (readonly [string, string])[]): RegExp[] | undefined {
  // A date that is the same today will differ tomorrow.
  const patterns = CLOCK_TEXTS.filter((pattern) => pairs.flat().some((text) => pattern.test(text)))
  const steady = (text: string) => patterns.reduce((rest, pattern) => rest.replace(new RegExp(pattern, 'g'), '…'), text)
  return patterns.length > 0 && pairs.every(([one, other]) => steady(one) === steady(other)) ? patterns : undefined
}

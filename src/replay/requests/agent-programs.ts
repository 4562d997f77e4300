// Agent programs describe the day and the machine in their prompts, which the test's author cannot prevent.

export interface AgentProgram {
  /** A text of the request that shows who sent it. */
  signature: RegExp
  /** The same text without what differs between two runs of one test. */
  steady(text: string): string
  /** Names that it makes up, such as that of its folder for a project, which an answer may repeat. */
  names?: RegExp
}

const without = (text: string, ...patterns: RegExp[]): string =>
  patterns.reduce((rest, pattern) => rest.replace(pattern, '$1…'), text)

const claudeCode: AgentProgram = {
  signature: /^x-anthropic-billing-header: /,
  names: /(?:projects|claude-\d+)\/-[A-Za-z\d-]+|\ba[\da-f]{16}\b/,
  steady: (text) =>
    without(
      text,
      /^(x-anthropic-billing-header: ).*/g,
      /^( - (?:Platform|Shell|OS Version): ).*/gm,
      /^(Today's date is )\d{4}-\d\d-\d\d/gm,
      /(\bduration_ms(?:: |>))\d+/g,
      // Committing the recording would itself change this.
      /(This is the git status at the start of the conversation\.).{0,20000}?\nRecent commits:(?:\n[\da-f]{7,40} [^\n]*)*/gs,
    ),
}

const codex: AgentProgram = {
  signature: /^<environment_context>/,
  steady: (text) => without(text, /(<(?:shell|current_date|timezone)>)[^<]*/g, /^(Wall time:? |Chunk ID: )[\w.]+/gm),
}

const geminiCli: AgentProgram = {
  signature: /^(?:<session_context>\s*)?This is the Gemini CLI\./,
  names: /\.gemini\/tmp\/[\w-]+/,
  steady: (text) =>
    without(
      withSortedSkills(withoutOurFolders(text)),
      /^(Today's date is ).*(?= \(formatted according)/gm,
      /^(My operating system is: ).*/gm,
      /^(Process Group PGID: )\d+/gm,
    ),
}

const copilot: AgentProgram = {
  signature: /^<current_datetime>/,
  names: /session-state\/[\da-f-]{36}/,
  steady: (text) => without(text, /(<current_datetime>)[^<]*/g, /^(\* (?:Operating System|Available tools): ).*/gm),
}

const AGE = String.raw`(?:today|yesterday|tomorrow|(?:in )?\d+ (?:day|week|month|year)s?(?: ago| from now)?)`
/** As in "Jan 4, 2027 (3 days ago)" and "(meaning Jan 4, 2027 - 3 days ago)". */
const AGE_OF_A_DATE = new RegExp(
  String.raw`(\b\d{4}(?: \(| - ))${AGE}(?: to ${AGE})?(?:, likely already happened)?(?=\))`,
  'g',
)

/** An age in any other text is the user's own. */
const OBSERVATIONS = /^Date: |\(meaning |<observations>/m

/** Its semantic recall and its observational memory. */
export const mastra: AgentProgram = {
  signature:
    /^(?:The following (?:messages were remembered from a different|observations block contains your)|You are the memory consciousness of an AI)/,
  steady: (text) =>
    without(
      // These are written only when the minute or the day has changed since the line before.
      text
        .replace(
          /\nthe following messages are from \d{4}, .+, \d\d?\n|^[A-Z][a-z]{2} \d\d? \d{4}:\n(?=User|Assistant|System|Reasoning|Image|File|Tool )/gm,
          '',
        )
        .replace(/^(User|Assistant|System|Reasoning|Image|File|Tool \w+ \S+) \(\d\d?:\d\d\s[AP]M\)(?=: )/gm, '$1'),
      /^(Message (?:from previous conversation)? at )\d\d?:\d\d [AP]M/gm,
      /^(--- message boundary \()[\dT:.-]+Z/gm,
      ...(OBSERVATIONS.test(text) ? [AGE_OF_A_DATE] : []),
    ),
}

export const AGENT_PROGRAMS = [claudeCode, codex, geminiCli, copilot, mastra]

/** Gemini CLI lists its skills in the order in which they happened to load. */
function withSortedSkills(text: string): string {
  const skill = /<skill>.{0,20000}?<\/skill>/gs
  const sorted = text.match(skill)?.sort() ?? []
  return text.replace(skill, () => sorted.shift() ?? '')
}

/** It also draws the working folder as a tree, in which recording adds entries and so moves the last branch. */
function withoutOurFolders(text: string): string {
  if (!geminiCli.signature.test(text)) return text
  return text.replace(/[│├└─]/g, ' ').replace(/^( +)(?:__recordings__|\.quickstarted)[/\\].*\n(?:\1 .*\n)*/gm, '')
}

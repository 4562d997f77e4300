import { ab } from 'quickstarted/test'

const cases = { one: 1, two: 2, three: 3 }
const reports = ({ model, cache_read }, { usage }) =>
  usage.record({ model, input: 10_000 - cache_read, cache_read, cache_write: 0, output: 5 })
const side = (cache_read, model = 'gpt-5') => ({ model, cache_read })

ab('uneven', { sides: { cold: side(0), warm: side(9000) }, cases }, reports)
ab('even', { sides: { first: side(8500), second: side(9000) }, cases }, reports)
ab('two caches', { sides: { cold: side(0), warm: side(9000, 'claude-opus-5') }, cases }, reports)

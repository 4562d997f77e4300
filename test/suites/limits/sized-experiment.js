import { ab } from 'quickstarted/test'

const names = (count = 1) => Object.fromEntries(Array.from({ length: Number(count) }, (_, at) => [`n${at}`, at]))

ab('a', { sides: names(process.env.SIDES), cases: names(process.env.CASES) }, (_, { usage, case: name }) => {
  usage.score(name, 1)
})

import { ab } from 'quickstarted/test'
import { ask } from './client.js'

const options = { sides: { a: 1, b: 2 }, repeat: 5, minPassRate: 0.8 }

ab('e', options, (_, { repetition }) => ask(repetition === 5 ? process.env.PROMPT : 'same'))

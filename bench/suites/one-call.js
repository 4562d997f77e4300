import { ask } from './ask.js'

await ask()

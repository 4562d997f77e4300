import { ask } from './client.js'

await ask()

import { ask } from './client.js'

await ask()

export function setup() {}

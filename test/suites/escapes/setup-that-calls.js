import { ask } from './client.js'

export default async function setup() {
  await ask()
}

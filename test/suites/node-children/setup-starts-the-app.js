import { webServer } from './starters.js'

export default async function setup() {
  const { url, stop } = await webServer()
  process.env.APP = url
  return stop
}

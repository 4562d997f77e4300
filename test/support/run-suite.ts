import { projectOf } from './project.js'
import { vendor } from './vendor.js'

/** Runs one file of test/suites, with the reporter, against a new vendor that follows `script`. */
export async function runSuite(name, { args = [], env = {}, files = {}, script = undefined } = {}) {
  const server = await vendor(script)
  const app = projectOf(name, server.env, files)
  return { ...(await app.run(args, env)), app, server }
}

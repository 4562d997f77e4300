import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { project, REPOSITORY } from './project.js'

/** A copy of the example suite, with its prices. */
export function exampleProject(env = {}) {
  const app = project({ 'pricing.toml': readFileSync(join(REPOSITORY, 'pricing.toml')) }, env)
  const isSource = (path) => !/(\.quickstarted|node_modules|__recordings__)$/.test(path)
  cpSync(join(REPOSITORY, 'example-suite'), app.root, { recursive: true, filter: isSource })
  return app
}

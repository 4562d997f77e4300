// Puts floor-runner.js in place as our reporter does ours. A config file would add a cost of its own.
import { join } from 'node:path'

export default class {
  onInit({ projects }) {
    for (const { config } of projects) config.runner = join(import.meta.dirname, 'floor-runner.mjs')
  }
}

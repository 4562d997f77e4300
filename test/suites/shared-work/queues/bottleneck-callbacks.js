import Bottleneck from 'bottleneck/light.js'
import { ask } from './client.js'

const limiter = new Bottleneck({ maxConcurrent: 1 })

export const queued = (prompt) =>
  new Promise((resolve) => limiter.submit({ weight: 1 }, (done) => ask(prompt).then(done, done), resolve))

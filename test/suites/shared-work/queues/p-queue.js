import PQueue from 'p-queue'
import { ask } from './client.js'

const queue = new PQueue({ concurrency: 1 })

export const queued = (prompt) => queue.add(() => ask(prompt))

import PQueue from 'p-queue'
import { ask } from './client.js'

class OwnQueue extends PQueue {}

const queue = new OwnQueue({ concurrency: 1 })

export const queued = (prompt) => queue.addAll([() => ask(prompt)])

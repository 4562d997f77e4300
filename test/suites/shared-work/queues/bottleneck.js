import Bottleneck from 'bottleneck'
import { ask } from './client.js'

export const queued = new Bottleneck({ maxConcurrent: 1 }).wrap(ask)

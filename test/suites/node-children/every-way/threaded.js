import { workerThread } from './starters.js'

const thread = workerThread()
await thread.send('a')
thread.stop()

// What the engine offers of the transports.
export { track } from '../agents/track.js'
export { meterLoaderThread } from '../processes/threads.js'
export { Capture } from '../transports/capture.js'
export { capturedFetch } from '../transports/fetch/fetch.js'
export { watchersForChild } from './guest.js'
export { watchersOf } from './watchers.js'

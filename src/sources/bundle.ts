// The entry of the bundle that a process loads when it first uses the network or starts a child.
export { track } from './agents/track.js'
export { Capture } from './capture.js'
export { watchersForChild } from './children/guest.js'
export { capturedFetch } from './fetch.js'
export { watchersOf } from './watchers.js'

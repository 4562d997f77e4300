import * as own from './hooks.js'

export default { test: { reporters: ['quickstarted', own] } }

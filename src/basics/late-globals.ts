// The build puts these in place of the globals in the bundles that load within a test, which may have stubbed them.
export { Buffer } from 'node:buffer'
export { default as process } from 'node:process'
export { URL } from 'node:url'
export { TextDecoder } from 'node:util'

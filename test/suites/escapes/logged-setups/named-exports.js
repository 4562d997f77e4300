import { log } from './log.js'

export const setup = () => log('two')

export const teardown = () => log('two-down')

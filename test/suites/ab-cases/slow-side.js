import { ab } from 'quickstarted/test'
import { sleep } from './client.js'

ab('long', { sides: { a: 0, b: 2500 } }, (ms) => sleep(ms))

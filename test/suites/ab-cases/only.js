import { ab } from 'quickstarted/test'

ab.only('only', { sides: { a: 1 } }, () => {})
ab('other', { sides: { a: 1 } }, () => {})

import { ab } from 'quickstarted/test'

ab('a', { sides: { a: 1 } }, () => Promise.reject())

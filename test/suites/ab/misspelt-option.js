import { ab } from 'quickstarted/test'

ab('a', { sides: { a: 1 }, repeats: 3 }, () => {})

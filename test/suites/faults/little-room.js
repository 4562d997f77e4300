// A limit on the size of files fills the disk, as far as the journal can tell.
import { execFileSync } from 'node:child_process'

process.on('SIGXFSZ', () => {})
execFileSync('prlimit', ['--pid', String(process.pid), '--fsize=20000'])

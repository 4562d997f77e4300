console.error('no')
process.exitCode = 7

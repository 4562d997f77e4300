process.kill(process.pid, 'SIGTERM')
setTimeout(() => {}, 9000)

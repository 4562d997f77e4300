const { createServer } = require('node:http')

const server = createServer().listen(0, '127.0.0.1', () => server.close())

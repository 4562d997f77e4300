import { createServer } from 'node:http'
import { ask } from './ask.js'

const server = createServer(async (_request, response) => response.end(await ask()))
server.listen(0, '127.0.0.1', () => process.send(server.address().port))
process.on('message', async () => process.send(await ask()))

import { WebSocketServer } from 'ws'
import { ask } from './client.js'

const server = new WebSocketServer({ port: 0, host: '127.0.0.1' }, () => console.log(server.address().port))
server.on('connection', (socket) => socket.on('message', async () => socket.send(await ask())))

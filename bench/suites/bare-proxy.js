import { createServer, request } from 'node:http'
import { parentPort, workerData as upstream } from 'node:worker_threads'

const server = createServer((incoming, response) => {
  const { url, method, headers } = incoming
  const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers))
  incoming.pipe(request(upstream + url, { method, headers }, relay))
})
server.listen(0, '127.0.0.1', () => parentPort.postMessage(`http://127.0.0.1:${server.address().port}`))

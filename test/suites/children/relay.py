"""A server that passes each request on to the vendor, as LiteLLM's proxy does, and gives the answer an id of its own."""
import json, os, urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer


class Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers['content-length']))
        answer = json.load(urllib.request.urlopen(os.environ['OPENAI_BASE_URL'] + '/chat/completions', body))
        self.send_response(200)
        self.send_header('content-type', 'application/json')
        self.end_headers()
        self.wfile.write(json.dumps({**answer, 'id': 'relayed'}).encode())


server = HTTPServer(('127.0.0.1', 0), Relay)
print(server.server_port, flush=True)
server.serve_forever()

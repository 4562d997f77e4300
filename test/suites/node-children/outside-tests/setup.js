import { spawnSync } from 'node:child_process'

export default function setup() {
  spawnSync('node', ['agent.js'])
}

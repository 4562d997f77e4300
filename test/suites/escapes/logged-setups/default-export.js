import { log } from './log.js'

export default function setup(project) {
  log('one')
  project.provide('word', 'given')
  return () => log('one-down')
}

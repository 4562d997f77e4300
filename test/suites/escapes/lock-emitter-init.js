import { EventEmitter } from 'node:events'

Object.defineProperty(EventEmitter, 'init', { configurable: false, writable: false })

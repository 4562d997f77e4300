import { at } from './places.js'

await at('child')

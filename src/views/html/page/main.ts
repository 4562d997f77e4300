import { h, render } from 'preact'
import { followAddress } from './address.js'
import { Report } from './report.js'

render(h(Report, {}), document.body.appendChild(document.createElement('main')))
followAddress()

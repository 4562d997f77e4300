import 'missing'

cd .
node --experimental-permission -p 7

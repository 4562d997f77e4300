cd .
node --permission -p 7

size: small
shared: {port: 6379}

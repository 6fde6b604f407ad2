apiVersion: v2
name: cache
version: 1.2.0

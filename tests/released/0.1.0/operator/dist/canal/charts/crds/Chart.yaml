apiVersion: v2
name: crds
version: "1.0.0"
appVersion: "1.1"
description: The CRDs of canal

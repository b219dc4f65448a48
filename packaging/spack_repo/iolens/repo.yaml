repo:
  namespace: iolens
  api: v2.0

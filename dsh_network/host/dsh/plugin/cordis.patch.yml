- id: web
  config: {searchProvider: dsh-network, fetchProvider: dsh-network}
- id: tool-web
  disabled: true
- insert:
    - {id: dsh-network, name: dsh-network}

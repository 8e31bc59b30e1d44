format: 1
servers:
  "python":
    "post/find_parcel":
      "description": "Look up the record of a shipment."
      "replaces": "5bcf05db56d2"

<cfdi:Comprobante xmlns:cfdi="http://www.sat.gob.mx/cfd/4" Version="4.0" Folio="42" Fecha="2026-03-04T10:15:00"
  SubTotal="110.00" Descuento="10.00" Moneda="MXN" Total="106.00" TipoDeComprobante="I">
<cfdi:Emisor Rfc="AAA000101AA8" Nombre="NOPAL DIGITAL"/><cfdi:Receptor Nombre="Fernhill Studio"/>
<cfdi:Conceptos><cfdi:Concepto Descripcion="Work" Cantidad="2" Importe="110.00"/></cfdi:Conceptos>
<cfdi:Impuestos TotalImpuestosRetenidos="10.00" TotalImpuestosTrasladados="16.00">
  <cfdi:Traslados><cfdi:Traslado Base="100.00" Impuesto="002" TasaOCuota="0.160000" Importe="16.00"/></cfdi:Traslados>
</cfdi:Impuestos>
</cfdi:Comprobante>

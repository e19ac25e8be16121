<FatturaElettronicaSemplificata>
<FatturaElettronicaHeader>
  <CedentePrestatore><IdFiscaleIVA><IdPaese>IT</IdPaese><IdCodice>00000000018</IdCodice></IdFiscaleIVA><Denominazione>Bar Aurora</Denominazione></CedentePrestatore>
  <CessionarioCommittente><AltriDatiIdentificativi><Denominazione>Fernhill Studio</Denominazione></AltriDatiIdentificativi></CessionarioCommittente>
</FatturaElettronicaHeader>
<FatturaElettronicaBody>
  <DatiGenerali><DatiGeneraliDocumento><TipoDocumento>TD07</TipoDocumento><Divisa>EUR</Divisa><Data>2026-03-04</Data><Numero>42</Numero></DatiGeneraliDocumento></DatiGenerali>
  <DatiBeniServizi><Descrizione>Work</Descrizione><Importo>110.00</Importo><DatiIVA><Imposta>10.00</Imposta></DatiIVA></DatiBeniServizi>
</FatturaElettronicaBody>
</FatturaElettronicaSemplificata>

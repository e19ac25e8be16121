<?xml version="1.0" encoding="UTF-8"?>
<p:FatturaElettronica xmlns:p="http://ivaservizi.agenziaentrate.gov.it/docs/xsd/fatture/v1.2">
<FatturaElettronicaHeader>
  <CedentePrestatore><DatiAnagrafici>
    <IdFiscaleIVA><IdPaese>IT</IdPaese><IdCodice>00000000018</IdCodice></IdFiscaleIVA>
    <Anagrafica><Nome>Lucia</Nome><Cognome>Ferri</Cognome></Anagrafica>
  </DatiAnagrafici></CedentePrestatore>
  <CessionarioCommittente><DatiAnagrafici><Anagrafica><Denominazione>Fernhill Studio</Denominazione></Anagrafica></DatiAnagrafici></CessionarioCommittente>
</FatturaElettronicaHeader>
<FatturaElettronicaBody>
  <DatiGenerali>
    <DatiGeneraliDocumento>
      <TipoDocumento>TD01</TipoDocumento><Divisa>EUR</Divisa><Data>2026-03-04</Data><Numero>42</Numero>
      <DatiRitenuta><ImportoRitenuta>20.00</ImportoRitenuta></DatiRitenuta>
      <ImportoTotaleDocumento>122.00</ImportoTotaleDocumento>
    </DatiGeneraliDocumento>
    <DatiFattureCollegate><IdDocumento>41</IdDocumento></DatiFattureCollegate>
  </DatiGenerali>
  <DatiBeniServizi>
    <DettaglioLinee><Descrizione>Work</Descrizione><Quantita>2.00</Quantita><PrezzoTotale>100.00</PrezzoTotale></DettaglioLinee>
    <DatiRiepilogo><AliquotaIVA>22.00</AliquotaIVA><ImponibileImporto>100.00</ImponibileImporto><Imposta>22.00</Imposta></DatiRiepilogo>
  </DatiBeniServizi>
  <DatiPagamento><DettaglioPagamento>
    <DataScadenzaPagamento>2026-03-18</DataScadenzaPagamento><ImportoPagamento>102.00</ImportoPagamento>
    <IBAN>IT60X0542811101000000123456</IBAN>
  </DettaglioPagamento></DatiPagamento>
</FatturaElettronicaBody>
</p:FatturaElettronica>

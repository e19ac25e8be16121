<SOAP-ENV:Envelope xmlns:SOAP-ENV="http://schemas.xmlsoap.org/soap/envelope/"><SOAP-ENV:Body/></SOAP-ENV:Envelope>
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE Finvoice SYSTEM "Finvoice.dtd">
<Finvoice Version="3.0">
<SellerPartyDetails><SellerOrganisationName>Järvi Oy</SellerOrganisationName><SellerOrganisationTaxCode>FI00000018</SellerOrganisationTaxCode></SellerPartyDetails>
<BuyerPartyDetails><BuyerOrganisationName>Fernhill Studio</BuyerOrganisationName></BuyerPartyDetails>
<InvoiceDetails>
  <InvoiceTypeCode>INV01</InvoiceTypeCode><InvoiceNumber>42</InvoiceNumber><InvoiceDate Format="CCYYMMDD">20260304</InvoiceDate>
  <InvoiceTotalVatExcludedAmount AmountCurrencyIdentifier="EUR">100,00</InvoiceTotalVatExcludedAmount>
  <InvoiceTotalVatAmount AmountCurrencyIdentifier="EUR">25,50</InvoiceTotalVatAmount>
  <InvoiceTotalVatIncludedAmount AmountCurrencyIdentifier="EUR">125,50</InvoiceTotalVatIncludedAmount>
  <VatSpecificationDetails><VatBaseAmount>100,00</VatBaseAmount><VatRatePercent>25,5</VatRatePercent><VatRateAmount>25,50</VatRateAmount></VatSpecificationDetails>
</InvoiceDetails>
<InvoiceRow><ArticleName>Work</ArticleName><RowVatExcludedAmount>100,00</RowVatExcludedAmount></InvoiceRow>
<EpiDetails>
  <EpiPartyDetails><EpiBeneficiaryPartyDetails><EpiAccountID>FI2112345600000785</EpiAccountID></EpiBeneficiaryPartyDetails></EpiPartyDetails>
  <EpiPaymentInstructionDetails><EpiRemittanceInfoIdentifier>4242</EpiRemittanceInfoIdentifier><EpiDateOptionDate>20260318</EpiDateOptionDate></EpiPaymentInstructionDetails>
</EpiDetails>
</Finvoice>

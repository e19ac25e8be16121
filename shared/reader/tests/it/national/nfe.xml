<nfeProc xmlns="http://www.portalfiscal.inf.br/nfe">
<NFe><infNFe>
  <ide><nNF>42</nNF><dhEmi>2026-03-04T23:15:00-03:00</dhEmi><tpNF>1</tpNF><tpAmb>1</tpAmb><finNFe>1</finNFe></ide>
  <emit><CNPJ>00000000000018</CNPJ><xNome>Ipê Papelaria Ltda</xNome><xFant>Casa do Papel</xFant></emit>
  <dest><xNome>Fernhill Studio</xNome></dest>
  <det><prod><xProd>Work</xProd><qCom>2.0000</qCom><vProd>100.00</vProd></prod></det>
  <total><ICMSTot><vICMS>18.00</vICMS><vProd>100.00</vProd><vNF>105.00</vNF></ICMSTot></total>
  <cobr><dup><dVenc>2026-03-18</dVenc></dup></cobr>
</infNFe></NFe>
<protNFe><infProt><cStat>100</cStat></infProt></protNFe>
</nfeProc>
